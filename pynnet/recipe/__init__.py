"""What the recipe's steps share: settings and the work folder."""
