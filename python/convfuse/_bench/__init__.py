"""The benchmark behind `convfuse bench`, and the cases and error measure that the tests share with it."""
