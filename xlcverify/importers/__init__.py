"""Fitted estimators as exact models."""
