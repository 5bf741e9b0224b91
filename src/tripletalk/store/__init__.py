"""Knowledge, conversations, updates and versions in SQL, and text search."""
