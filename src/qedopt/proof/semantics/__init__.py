"""What each pure scalar operation means, as terms."""
