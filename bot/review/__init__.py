"""The queue's operations, which know no screen. `terminal` and `bot.web` show them."""
