WKS_FILE = "watz-imx8m-dev.wks.in"
