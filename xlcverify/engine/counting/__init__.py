"""FFA without listing the AXps: exact counts where they fit, and uniform samples where not."""
