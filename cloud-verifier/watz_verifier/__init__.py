"""The WATZ verifier: appraisal, releases, secrets and the MQTT gateway."""
