"""Lorelog."""
