"""Stack Exchange: the API's client, a local stand-in, and each site's rules."""
