"""Sound to speech frames: spectra, speech detection, description and augmentation."""
