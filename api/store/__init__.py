"""The store on disk: its scopes, each a log with its projections, and the one way to read and to write them."""
