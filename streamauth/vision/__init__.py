"""Pictures to faces: detection, alignment, tracking, description and augmentation."""
