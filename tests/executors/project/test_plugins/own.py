class TestModule:
    def tests(self):
        return {"multiple_of": lambda value, divisor: value % divisor == 0}
