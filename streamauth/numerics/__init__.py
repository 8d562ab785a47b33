"""General maths that knows nothing of faces or voices: matrix products, small networks and MIA."""
