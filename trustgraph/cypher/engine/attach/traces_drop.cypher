// Drop a constraint, or an index.
DROP <<what | upper>> $name IF EXISTS
