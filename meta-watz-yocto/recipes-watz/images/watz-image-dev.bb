SUMMARY = "A WATZ board for the desk"
DESCRIPTION = "A writable root with the agent, and root logins without a password, by serial and SSH."

require watz-image.inc

WATZ_IMAGE_PROFILES = "development"
# nooelint: oelint.var.badimagefeature.allow-empty-password oelint.var.badimagefeature.allow-root-login oelint.var.badimagefeature.empty-root-password
IMAGE_FEATURES += "allow-empty-password allow-root-login empty-root-password ssh-server-dropbear"

TEST_SUITES = "ping ssh watz"
