"""The pure rules of a dream: a plan is proposed, checked against memory, and becomes changes."""
