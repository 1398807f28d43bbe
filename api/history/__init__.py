"""Looking at what happened, and taking it back."""
