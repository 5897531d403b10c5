"""Tell other systems what a followed log shows: metrics and notifications."""
