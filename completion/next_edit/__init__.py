"""The edit that follows the user's last ones. Rules propose, and the model judges."""
