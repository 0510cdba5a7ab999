module listener

go 1.24
