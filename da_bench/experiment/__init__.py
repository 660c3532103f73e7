"""From a configuration to stored records: plan, run, store."""
