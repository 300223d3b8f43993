import os

from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp=None, task_vars=None):
        args = self._task.args
        if args.get("die"):
            os._exit(1)
        if "touch" in args:
            open(args["touch"], "w").close()
        if "file" in args:
            with open(self._find_needle("files", args["file"])) as file:
                return {"found": file.read()}
        name = self._templar.template(task_vars["nested"])
        result = self._execute_module("greet", {"name": name, "extra": args.get("extra")}, task_vars=task_vars)
        result["neighbour"] = task_vars["hostvars"]["beta"]["label"]
        result["known"] = sorted(task_vars["hostvars"])
        return result
