"""What every part needs: worker processes, progress and stopping, errors, the log, safe writes."""
