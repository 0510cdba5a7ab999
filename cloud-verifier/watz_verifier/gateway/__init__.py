"""The verifier's end of MQTT."""
