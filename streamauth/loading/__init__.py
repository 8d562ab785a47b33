"""From names and files to streams and detectors: plugins, model cards, downloads and calibrations."""
