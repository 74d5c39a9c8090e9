"""What reports, digests and status say, in no channel's markup."""
