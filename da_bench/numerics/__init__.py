"""What methods share. Rows are samples; stacked rows are the source over the target."""
