"""One module for each kind of channel, named after it: `slack` holds `SlackSender`.

To add a kind, give it a type in `bot.config.settings` and a module here.
"""
