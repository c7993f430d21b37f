"""Checking a workspace, and restoring a damaged one."""
