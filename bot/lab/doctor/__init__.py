"""What a bug report needs to know of an installation, and what is amiss with it.

It must run where a dependency is broken, so none but `packaging` is imported at the top of these modules.
"""
