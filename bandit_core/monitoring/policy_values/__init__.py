"""What the logged policy earned, beside what the uniform policy and each arm would have."""
