"""What the reviewer has picked and switched off on the card in hand."""

from dataclasses import dataclass, field, replace

from bot.review.card import Card, fix_key
from bot.review.editing import Fix
from bot.review.handover import Edit
from storage.work import Work


@dataclass
class Choices:
    card: Card
    picked: str = ""  # a draft, which a newer version of the card may lack
    fixes: dict[str, bool] = field(default_factory=dict)  # those switched by hand, by `fix_key`
    add_tag: bool = True

    @classmethod
    def of(cls, card: Card, work: Work) -> "Choices":
        return cls(card, work.draft, dict(work.fixes), work.add_tag)

    @property
    def number(self) -> int:
        """Of the draft, from 0."""
        titles = self.card.entry.titles
        return titles.index(self.picked) if self.picked in titles else 0

    @property
    def draft(self) -> str:
        titles = self.card.entry.titles
        return titles[self.number] if titles else ""

    def is_on(self, fix: Fix) -> bool:
        return self.fixes.get(fix_key(fix), True)

    @property
    def fixes_on(self) -> list[int]:
        return [fix.id for fix in self.card.fixes if self.is_on(fix)]

    def switch_fix(self, index: int) -> None:
        for fix in self.card.fixes[index : index + 1]:
            self.fixes[fix_key(fix)] = not self.is_on(fix)

    def switch_all_fixes(self) -> None:
        self.fixes = dict.fromkeys(map(fix_key, self.card.fixes), not self.fixes_on)

    def edit(self, title: str, draft: str) -> Edit:
        return Edit(title, draft, self.fixes_on, self.add_tag, self.card.version)

    def carried_to(self, card: Card) -> "Choices":
        """The same choices on today's version of the card, as far as they still apply."""
        return replace(self, card=card)
