/* The shape of the Iris data. split.awk writes the samples as initialisers of `struct sample`. */
#ifndef IRIS_H
#define IRIS_H

#define IRIS_MEASUREMENTS 4

enum species {
    SETOSA,
    VERSICOLOR,
    VIRGINICA,
    IRIS_SPECIES
};

struct sample {
    int row; /* in iris.data, from 1 */
    double measurements[IRIS_MEASUREMENTS];
    enum species species;
};

#endif
