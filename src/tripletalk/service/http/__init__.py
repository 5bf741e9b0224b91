"""What every request passes through: keys, origins, bodies, errors, logs."""
