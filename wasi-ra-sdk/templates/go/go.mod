module app

go 1.24

require watz v0.0.0

// `watz build` keeps this copy of the library up to date.
replace watz => ./.watz/sdk
