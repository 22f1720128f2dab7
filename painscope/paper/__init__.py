"""Reproduces Zhu et al. 2022 on dogs and Mahmoud et al. 2018 on sheep."""
