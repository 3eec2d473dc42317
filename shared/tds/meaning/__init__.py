"""What sentences and documents say: propositions, quotations and entities."""
