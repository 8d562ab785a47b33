"""What every layer shares: errors, reasons, results, settings, array types and the kernel decorator."""
