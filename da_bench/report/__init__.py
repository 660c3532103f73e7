"""From stored records to leaderboards and figures."""
