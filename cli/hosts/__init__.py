"""The coding agents that Lorelog plugs into: what their hooks say, and how their settings are wired."""
