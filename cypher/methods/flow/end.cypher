// What every method hands on.
WITH source, flow.seen AS seen, [stranger IN flow.admitted | [stranger[0], stranger[1], stranger[3]]] AS candidates,
     [stranger IN flow.admitted | [stranger[0], stranger[2]]] AS objections
