"""What Headland's launch files share."""
