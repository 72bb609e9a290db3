"""What more than one directory of peer tests needs."""
