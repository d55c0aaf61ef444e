"""What callers get back: frozen results, as JSON records and as text for people."""
