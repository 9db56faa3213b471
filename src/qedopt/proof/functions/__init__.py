"""Does one function refine another?"""
