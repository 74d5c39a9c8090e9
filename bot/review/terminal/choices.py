"""What the reviewer has picked and switched off on the card in hand."""

from dataclasses import dataclass, field, replace

from bot.review.card import Card
from bot.review.editing import Fix
from bot.review.handover import Edit


@dataclass
class Choices:
    card: Card
    number: int = 0  # of the draft, from 0
    fixes_off: set[Fix] = field(default_factory=set)
    add_tag: bool = True

    @property
    def draft(self) -> str:
        titles = self.card.entry.titles
        return titles[self.number] if titles else ""

    @property
    def fixes_on(self) -> list[int]:
        return [fix.id for fix in self.card.fixes if fix not in self.fixes_off]

    def switch_fix(self, index: int) -> None:
        self.fixes_off ^= set(self.card.fixes[index : index + 1])

    def switch_all_fixes(self) -> None:
        self.fixes_off = set(self.card.fixes) if self.fixes_on else set()

    def edit(self, title: str, draft: str) -> Edit:
        return Edit(title, draft, self.fixes_on, self.add_tag, self.card.version)

    def carried_to(self, card: Card) -> "Choices":
        """The same choices on today's version of the card, as far as they still apply."""
        titles = card.entry.titles
        return replace(
            self, card=card, number=titles.index(self.draft) if self.draft in titles else 0
        )
