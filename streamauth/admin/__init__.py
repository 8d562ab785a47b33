"""What an administrator checks and changes."""
