"""Drop the cards that were deleted, closed or retitled while they waited."""

from bot.home import Home
from bot.pipeline import outcomes
from bot.stackexchange.client import ApiError, Client
from storage import queue

FRESH_SECONDS = 600
TIMEOUT = 2.0


def refresh(home: Home, view: queue.View) -> tuple[int, str]:
    """Check the best 100 if one of the next few is stale. Returns the drops, and any error."""
    dropped = 0
    with home.connect() as db:
        client = Client(home, db, patience=0, timeout=TIMEOUT)
        for _ in range(5):  # dropping cards brings unchecked ones forward
            now = home.clock.now()
            best = queue.best(db, view, now, 100)
            stale = [entry for entry in best if entry.checked_at < now - FRESH_SECONDS]
            if not stale or stale[0] not in best[:20]:
                break
            if not client.can_spare():
                return dropped, "the API quota is nearly spent"
            try:
                gone = outcomes.check(home, db, client, stale)
            except ApiError as error:
                return dropped, str(error)
            dropped += gone
            if not gone:
                break
    return dropped, ""
