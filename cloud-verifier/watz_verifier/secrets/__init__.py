"""What apps receive once they have attested."""
