# Writes one part of iris.data as C initialisers. Every fifth row is held out of training.
# usage: awk -v part=training|held-out -f split.awk iris.data
BEGIN { FS = "," }
NF == 5 && (NR % 5 == 0) == (part == "held-out") {
	sub(/^Iris-/, "", $5)
	printf "{%d, {%s, %s, %s, %s}, %s},\n", NR, $1, $2, $3, $4, toupper($5)
}
