module watz

go 1.24
