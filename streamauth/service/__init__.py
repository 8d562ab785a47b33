"""The Unix socket through which PAM and scripts log people in."""
