"""What the REST calls take and give."""
