"""`bytepath check`: which hosts of a rack are bad?"""
