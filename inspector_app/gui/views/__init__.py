"""Views that several workspaces share."""
